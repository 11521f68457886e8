# Two images: `server`, the default, and `browser`, the Lambda function of `make deploy Browser=true`.
# docs/image.md says how to run and rebuild them.
ARG BASE=debian:trixie-slim
ARG GO_BASE=golang:1.26-trixie

FROM ${BASE} AS chromium
# A new value installs the packages afresh, with Chromium's latest security updates.
ARG PACKAGES_AS_OF
# tini collects the processes that Chromium leaves behind.
RUN echo "Packages as of ${PACKAGES_AS_OF:-the first build}" \
    && export DEBIAN_FRONTEND=noninteractive \
    && apt-get update \
    && apt-get upgrade --yes \
    && apt-get install --yes --no-install-recommends ca-certificates chromium-headless-shell tini \
        fontconfig fonts-liberation fonts-noto-cjk fonts-noto-color-emoji fonts-noto-core \
    && apt-get clean && rm -rf /var/lib/apt/lists/* \
    && fc-cache --system-only \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /tmp --shell /usr/sbin/nologin foura \
    && install --directory --owner foura --group foura --mode 700 /data
ENV HOME=/tmp LANG=C.UTF-8

FROM ${GO_BASE} AS build
WORKDIR /src
COPY go.mod go.sum ./
COPY cmd cmd
COPY functions functions
COPY shared shared
RUN CGO_ENABLED=0 go build -trimpath -buildvcs=false -ldflags='-s -w' -tags lambda.norpc -o /out/ \
    ./cmd/foura-mcp ./functions/browser

FROM chromium AS browser
COPY LICENSE NOTICE /usr/share/doc/foura-mcp/
COPY --from=build /out/browser /usr/local/bin/foura-browser
# With this set, chromedp starts Chromium without calling prctl, which Lambda forbids.
ENV LAMBDA_TASK_ROOT=/var/task
USER 10001:10001
ENTRYPOINT ["/usr/local/bin/foura-browser"]

FROM chromium AS server
COPY LICENSE NOTICE /usr/share/doc/foura-mcp/
COPY --from=build /out/foura-mcp /usr/local/bin/foura-mcp
ENV FOURA_MCP_STATE_DIR=/data/state FOURA_MCP_PAYLOADS_DIR=/data/payloads
USER 10001:10001
VOLUME /data
EXPOSE 3076
HEALTHCHECK --interval=30s --timeout=5s --start-period=10s CMD ["foura-mcp", "health"]
ENTRYPOINT ["tini", "--", "foura-mcp"]
CMD ["serve", "--host", "0.0.0.0"]
