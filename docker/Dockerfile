# Build from the repository's root. The targets are cpu (the default), cuda and train:
#   docker build -f docker/Dockerfile --target cuda -t syntagma:cuda .
# Run that one with `--gpus all`, on a host with NVIDIA's driver 580 or newer.

# The Python that constraints.txt is for. Torch's wheels bring CUDA, so all targets start here.
FROM python:3.11-slim-bookworm AS python-base


FROM python-base AS cpu-packages
WORKDIR /src
COPY . .
RUN python -m venv --without-pip /opt/syntagma
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m pip --python /opt/syntagma install --constraint constraints.txt .

FROM cpu-packages AS cuda-packages
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m pip --python /opt/syntagma install --constraint constraints.txt '.[gpu]'

FROM cuda-packages AS train-packages
RUN --mount=type=cache,target=/root/.cache/pip \
    python -m pip --python /opt/syntagma install --constraint constraints.txt '.[train]'


FROM python-base AS runtime
# Anyone may write the cache, so that `docker run --user` works. A new volume at /models takes
# that folder's owner, so `syntagma pull` can write there.
RUN useradd --uid 10001 --no-create-home --home-dir /cache syntagma \
    && mkdir --mode 1777 /cache \
    && install --directory --owner 10001 /models
# Numba compiles for the host's CPU, so its cache is a volume and not part of the image.
# Triton, CUDA and Hugging Face keep theirs under HOME.
ENV PATH=/opt/syntagma/bin:$PATH \
    HOME=/cache \
    NUMBA_CACHE_DIR=/cache/numba \
    SYNTAGMA_HOST=0.0.0.0
VOLUME /cache

FROM runtime AS server
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=5s --start-period=120s \
    CMD ["python", "-c", "import http.client, os; p = os.getenv('SYNTAGMA_PORT', ''); c = http.client.HTTPConnection('127.0.0.1', int(p) if p.isdigit() else 8000); c.request('GET', '/ready'); raise SystemExit(c.getresponse().status != 200)"]
ENTRYPOINT ["syntagma"]
CMD ["serve"]

FROM server AS server-with-compiler
# Triton builds its launcher with a C compiler.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends gcc libc6-dev \
    && rm -rf /var/lib/apt/lists/*


FROM server-with-compiler AS cuda
COPY --from=cuda-packages /opt/syntagma /opt/syntagma
# Fail without a GPU, rather than serve from the CPU unnoticed.
ENV SYNTAGMA_DEVICE=cuda
USER 10001


FROM server-with-compiler AS train
COPY --from=train-packages /opt/syntagma /opt/syntagma
# Torch asks for the user's name, and an id given with `--user` has none.
ENV USER=syntagma
WORKDIR /work
USER 10001
HEALTHCHECK NONE
ENTRYPOINT ["syntagma-train"]
CMD ["--help"]


FROM server AS cpu
COPY --from=cpu-packages /opt/syntagma /opt/syntagma
USER 10001
