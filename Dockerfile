# The local account as a Cosmos DB endpoint on port 8081. See docs/install.md.
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS
ARG TARGETARCH
ARG VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -buildvcs=false \
      -ldflags "-s -w -X github.com/cosmosshell/cosmosshell/internal/app.version=${VERSION#v}" \
      -o /out/cosmosshell ./cmd/cosmosshell \
    && mkdir /out/data

FROM gcr.io/distroless/static-debian12:nonroot
COPY --from=build /out/cosmosshell /usr/local/bin/cosmosshell
# A new volume takes its owner from this folder.
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
ENV COSMOSDB_SHELL_CONFIG_DIR=/data COSMOSDB_SHELL_KEYRING=off
VOLUME /data
EXPOSE 8081
# Off loopback the emulator key is refused, so it starts only with a key in COSMOSDB_SHELL_SERVE_KEY.
ENTRYPOINT ["/usr/local/bin/cosmosshell", "--connect", "local", "--serve", "8081", "--serve-host", "0.0.0.0"]
