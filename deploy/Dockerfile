# From the top of the checkout: docker build -f deploy/Dockerfile -t leafpost .
FROM python:3.11-slim-bookworm AS base

FROM base AS build
WORKDIR /source
COPY . .
# http-ece has no wheel, but is pure Python. Nothing needs a compiler.
RUN python -m venv /opt/leafpost \
    && /opt/leafpost/bin/pip install --no-cache-dir --only-binary :all: --no-binary http-ece \
        --constraint constraints.txt ".[nats,valkey]"

FROM base
RUN apt-get update \
    && apt-get install --yes --no-install-recommends tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin leafpost \
    && install --directory --owner leafpost --group leafpost --mode 0700 /data
COPY --from=build /opt/leafpost /opt/leafpost

ENV PATH=/opt/leafpost/bin:$PATH DATA_DIR=/data LISTEN_HOST=0.0.0.0 PORT=4000
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 4000
HEALTHCHECK --interval=30s --timeout=5s --start-period=60s CMD ["python", "-Ic", \
    "import http.client, os; c = http.client.HTTPConnection('127.0.0.1', int(os.environ['PORT'])); c.request('GET', '/v1/readiness'); exit(c.getresponse().status != 200)"]

# As process 1, Leafpost would ignore a SIGTERM that comes during start-up or a command.
ENTRYPOINT ["tini", "--", "leafpost"]
CMD ["serve"]
