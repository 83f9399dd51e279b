# From the project's folder: docker build -f docker/Dockerfile -t skeleton-recognizer .
FROM python:3.13-slim AS build
WORKDIR /source
COPY . .
RUN python -m venv --without-pip /opt/recognizer \
    && pip --python /opt/recognizer/bin/python install --no-cache-dir -c constraints.txt .

FROM python:3.13-slim
RUN useradd --uid 10001 recognizer \
    && install -d -o recognizer /var/cache/recognizer /var/lib/recognizer /var/lib/recognizer-keys /var/lib/recognizer-client-keys
COPY --from=build /opt/recognizer /opt/recognizer
COPY scripts/kernels.py /opt/recognizer/
# Numba reads only a cache that it could write to, and compiles again on another kind of CPU.
ENV PATH=/opt/recognizer/bin:$PATH \
    NUMBA_CACHE_DIR=/var/cache/recognizer \
    RECOGNIZER_MODELS_DIR=/var/lib/recognizer/models
USER 10001
WORKDIR /var/lib/recognizer
RUN python /opt/recognizer/kernels.py
VOLUME ["/var/cache/recognizer", "/var/lib/recognizer"]
EXPOSE 5555 5556 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1:8000'); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["recognizer"]
CMD ["demo"]
