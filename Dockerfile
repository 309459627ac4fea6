ARG BASE=node:26-trixie-slim

FROM $BASE AS build
WORKDIR /opt/camus
COPY package.json package-lock.json .npmrc ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build \
 && npm prune --omit=dev --ignore-scripts --no-audit --no-fund \
 && chmod +x dist/bin/camus.js \
 && rm -r bin jobs schemas src tsconfig.json

FROM $BASE
# Repositories are checked with the tools in this image. Add yours in an image that starts from it.
RUN apt-get update \
 && apt-get install -y --no-install-recommends bubblewrap ca-certificates git make redis-server tini \
 && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/camus /opt/camus
RUN ln -s /opt/camus/dist/bin/camus.js /usr/local/bin/camus \
 && install -d -o node -g node -m 700 /data
USER node
WORKDIR /data
ENV CAMUS_DATA_DIR=/data
VOLUME /data
EXPOSE 3000
ENTRYPOINT ["tini", "--", "camus"]
CMD ["serve"]
