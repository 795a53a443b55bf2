# The dashboard with a Dask scheduler and two workers: `docker compose up --build`.
# Dask runs whatever it is sent, so its network is internal and only the dashboard's port is published.
name: eigenlens

x-eigenlens: &eigenlens
  build: .
  init: true
  restart: unless-stopped
  networks: [cluster]

services:
  dashboard:
    <<: *eigenlens
    command: [eigenlens, serve, --host, 0.0.0.0, --no-browser, --scheduler, "tcp://scheduler:8786"]
    environment:
      - EIGENLENS_PUBLIC_URL
      - EIGENLENS_CODE
    ports: ["8050:8050"]
    networks: [default, cluster]
    volumes: ["data:/data"]
    depends_on:
      scheduler:
        condition: service_healthy

  scheduler:
    <<: *eigenlens
    command: [dask, scheduler, --port, "8786", --no-dashboard]
    healthcheck:
      test: [CMD, python, -c, "import socket; socket.create_connection(('127.0.0.1', 8786)).close()"]
      interval: 5s

  worker:
    <<: *eigenlens
    command: dask worker tcp://scheduler:8786 --nworkers 2 --nthreads 1 --memory-limit 1.0 --no-dashboard
    healthcheck:
      disable: true
    deploy:
      replicas: 2
    depends_on:
      scheduler:
        condition: service_healthy

networks:
  cluster:
    internal: true

volumes:
  data:
