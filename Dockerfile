FROM python:3.13.0-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/eigenlens \
    && /opt/eigenlens/bin/pip install --no-cache-dir --constraint constraints.txt ".[cluster,formats]"

FROM python:3.13.0-slim-bookworm
# The font is for Chinese in the figures of a Word file.
# Debian drops old versions, so a pin would break the build.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install --yes --no-install-recommends fonts-wqy-microhei \
    && rm -r /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 eigenlens \
    && install --directory --owner eigenlens /data
COPY --from=build /opt/eigenlens /opt/eigenlens
ENV PATH=/opt/eigenlens/bin:$PATH EIGENLENS_HOME=/data NUMBA_CACHE_DIR=/data/compiled
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8050
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8050/healthz')"]
CMD ["eigenlens", "serve", "--host", "0.0.0.0", "--no-browser"]
