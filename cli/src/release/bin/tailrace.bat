@echo off
rem Starts Tailrace. JAVA_HOME picks the Java, JAVA_OPTS adds options, TAILRACE_CLASSPATH adds jars.
setlocal DisableDelayedExpansion

set "TAILRACE_JAVA=java.exe"
if defined JAVA_HOME set "TAILRACE_JAVA=%JAVA_HOME:"=%"
if defined JAVA_HOME set "TAILRACE_JAVA=%TAILRACE_JAVA%\bin\java.exe"
if defined JAVA_HOME if not exist "%TAILRACE_JAVA%" goto noJava
if not defined JAVA_HOME where /q java.exe || goto noJava

set "TAILRACE_JARS=%~dp0..\lib\*"
if defined TAILRACE_CLASSPATH set "TAILRACE_JARS=%TAILRACE_JARS%;%TAILRACE_CLASSPATH%"

rem The JVM's own warnings would otherwise land among the results on standard output.
"%TAILRACE_JAVA%" -Dfile.encoding=UTF-8 -Xlog:disable "-Xlog:all=warning:stderr" -XX:CompileThresholdScaling=5 -XX:FreqInlineSize=100 -XX:InlineSmallCode=1000 -XX:MaxInlineLevel=6 -XX:Tier3BackEdgeThreshold=1000 -XX:Tier4MinInvocationThreshold=5 -XX:Tier4BackEdgeThreshold=100000 %JAVA_OPTS% -cp "%TAILRACE_JARS%" io.tailrace.cli.Main %*
exit /b %ERRORLEVEL%

:noJava
echo error: Java was not found. Install Java 17 or later, or set JAVA_HOME. 1>&2
exit /b 1
