Third-party notices

Tailrace is under the Apache License 2.0; see LICENSE. Its lib folder also holds the libraries
below, unchanged, each under its own terms. Licence and notice files that their makers ship are
inside the jars, most under META-INF. Those also cover the code that a jar bundles from elsewhere.
Where several licences are listed, the library's own files say whether they are a choice.

<#list dependencyMap as entry>
<#assign library = entry.getKey()/>
${library.artifactId}-${library.version}.jar
  Library: ${library.groupId}:${library.artifactId}
<#if library.url??>
  Source:  ${library.url}
</#if>
<#list library.licenses as licence>
  Licence: ${licence.name!"see"}<#if licence.url??> <${licence.url}></#if>
</#list>

</#list>
