# Untested. After 'mvn package':
#   docker build -t tailrace:0.1.0 -f examples/deploy/Dockerfile cli/target
FROM eclipse-temurin:17-jre

ADD tailrace-0.1.0.tar.gz /opt/
RUN mv /opt/tailrace-0.1.0 /opt/tailrace && /opt/tailrace/libexec/archive-classes \
    && useradd --uid 10001 --create-home tailrace

USER 10001
WORKDIR /home/tailrace
ENV JAVA_OPTS=-XX:MaxRAMPercentage=60
# The launcher becomes the Java process, so SIGTERM reaches it.
ENTRYPOINT ["/opt/tailrace/bin/tailrace"]
