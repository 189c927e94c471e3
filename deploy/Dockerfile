# A hub. Build it from the repository's root: docker build -f deploy/Dockerfile .
# It starts only with TLS: give `docker run` the arguments --behind-proxy --url https://NAME, as compose.yaml does.
FROM node:22-bookworm AS build
WORKDIR /source
COPY . .
RUN mkdir /package && npm pack --pack-destination /package

FROM node:22-bookworm-slim
RUN --mount=from=build,source=/package,target=/package \
    npm install --global --ignore-scripts /package/agency-hold-*.tgz && npm cache clean --force && \
    install -d -o node -g node -m 700 /state
USER node
WORKDIR /home/node
ENV AGENCY_HOLD_HOME=/state
VOLUME /state
EXPOSE 7420
HEALTHCHECK --interval=10s --start-period=30s \
    CMD ["node", "-e", "fetch('http://127.0.0.1:7420/healthz').then(({ ok }) => process.exit(ok ? 0 : 1))"]
ENTRYPOINT ["agency-hold", "hub", "serve", "--listen", "0.0.0.0:7420"]
