# From the repository's root: docker build -f deploy/Dockerfile -t saidso:0.1.0 .

ARG BUILDER_IMAGE=docker.io/library/rust:1.95-bookworm
# Needs the builder's C library, and CA certificates.
ARG RUNTIME_IMAGE=gcr.io/distroless/cc-debian12

FROM ${BUILDER_IMAGE} AS build
WORKDIR /src
COPY . .
RUN cargo build --release --locked --workspace --bins \
    && mkdir /out \
    && cp target/release/saidso target/release/verifier-svc target/release/predictor-svc /out

FROM ${RUNTIME_IMAGE}
ARG MODEL=whisper-tiny
ARG HF_ENDPOINT
ENV PATH=/usr/local/bin \
    SAIDSO_CACHE=/usr/share/saidso \
    SAIDSO_MODEL=${MODEL} \
    SAIDSO_LISTEN=0.0.0.0:50051 \
    SAIDSO_ADMIN_LISTEN=0.0.0.0:9051
COPY --from=build /out/ /usr/local/bin/
COPY LICENSE NOTICE cli/sample/call.opus /usr/share/saidso/
# Fetches the weights, so that no container has to, and shows that they work.
RUN ["/usr/local/bin/saidso", "verify", "/usr/share/saidso/call.opus", "--term", "refund", "--start", "8.1"]
USER 65532:65532
EXPOSE 50051 9051
CMD ["saidso", "serve"]
