FROM python:3.11-slim AS build
WORKDIR /source
COPY . .
# For a far smaller image with no CUDA, point this at PyTorch's CPU index.
ARG PIP_EXTRA_INDEX_URL
RUN python -m venv /opt/tilewise && /opt/tilewise/bin/pip install --no-cache-dir .

FROM python:3.11-slim
# rasterio's wheels expect it of the system.
RUN apt-get update && apt-get install --yes --no-install-recommends libexpat1 && rm -r /var/lib/apt/lists
RUN useradd --uid 10001 --create-home tilewise && install -d -o tilewise -g tilewise -m 700 /data
COPY --from=build /opt/tilewise /opt/tilewise
# Pretrained weights are downloaded once, into the volume that every worker shares.
ENV PATH=/opt/tilewise/bin:$PATH TILEWISE_DATA=/data HF_HOME=/data/downloads
USER tilewise
VOLUME /data
EXPOSE 8000
CMD ["tilewise", "serve", "--host", "0.0.0.0"]
