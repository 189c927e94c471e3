# A hub on PostgreSQL, behind Caddy, which gets and renews its certificate. See docs/hub-operations.md.
# Set HUB_DOMAIN and POSTGRES_PASSWORD in a file named .env beside this one.
name: agency-hold

services:
  database:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: hub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, to a long random text}
    healthcheck:
      # By TCP, since the server that sets up a new database listens on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=hub]
      interval: 2s
      retries: 30
    networks: [back]
    volumes:
      - database:/var/lib/postgresql/data

  hub:
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    restart: unless-stopped
    init: true
    command: [--behind-proxy, --url, "https://${HUB_DOMAIN:?set it in .env, to a name that leads to this machine}"]
    environment:
      AGENCY_HOLD_DATABASE: postgres://hub@database/hub
      PGPASSWORD: ${POSTGRES_PASSWORD}
    depends_on:
      database:
        condition: service_healthy
    networks: [front, back]
    volumes:
      # The copy of the accounts, by which machines can refill a lost database.
      - hub:/state

  proxy:
    image: caddy:2
    restart: unless-stopped
    command: [caddy, reverse-proxy, --from, "${HUB_DOMAIN}", --to, "hub:7420"]
    ports: ["80:80", "443:443"]
    networks: [front]
    volumes:
      - certificates:/data

networks:
  front:
  back:
    internal: true

volumes:
  database:
  hub:
  certificates:
