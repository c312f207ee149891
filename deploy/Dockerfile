FROM python:3.11-slim

# "[models]" adds local models and the classifiers, and several gigabytes.
ARG EXTRAS=""
COPY . /source
RUN pip install --no-cache-dir "/source${EXTRAS}" && rm -rf /source \
    && useradd --create-home cnstudy \
    && install -d -o cnstudy -m 700 /data

USER cnstudy
WORKDIR /data
ENV CNSTUDY_DATA_DIR=/data PYTHONUNBUFFERED=1
# Downloaded weights stay in the volume: Hugging Face's, and Detoxify's, which torch fetches.
ENV HF_HOME=/data/models TORCH_HOME=/data/models/torch
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["cnstudy"]
CMD ["serve", "--host", "0.0.0.0"]
