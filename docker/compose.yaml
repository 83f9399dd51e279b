# A daemon, a sender of simulated frames and a subscriber. See docs/deployment.md.
name: recognizer

x-service: &service
  build: {context: .., dockerfile: docker/Dockerfile}
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-client: &client
  <<: *service
  volumes: ["client-keys:/var/lib/recognizer-client-keys:ro"]
  healthcheck: {disable: true}
  depends_on:
    daemon: {condition: service_healthy}

services:
  keys:
    <<: *service
    entrypoint: [sh, -c]
    command:
      - >-
        cd /var/lib/recognizer-keys && (test -e server.key || recognizer keys .)
        && cp server.key client.key_secret /var/lib/recognizer-client-keys
    volumes: ["keys:/var/lib/recognizer-keys", "client-keys:/var/lib/recognizer-client-keys"]
    healthcheck: {disable: true}

  daemon:
    <<: *service
    command: >-
      serve tcp://0.0.0.0:5555 --publish tcp://0.0.0.0:5556 --http 0.0.0.0:8000
      --keys /var/lib/recognizer-keys
    environment:
      RECOGNIZER_TOKEN: ${RECOGNIZER_TOKEN:?set it to a long random text}
    ports: ["127.0.0.1:5555:5555", "127.0.0.1:5556:5556", "127.0.0.1:8000:8000"]
    volumes: ["keys:/var/lib/recognizer-keys:ro", "data:/var/lib/recognizer"]
    restart: unless-stopped
    depends_on:
      keys: {condition: service_completed_successfully}

  sender:
    <<: *client
    command: forward simulated --to tcp://daemon:5555 --keys /var/lib/recognizer-client-keys

  subscriber:
    <<: *client
    command: listen tcp://daemon:5556 --keys /var/lib/recognizer-client-keys

volumes:
  keys:
  client-keys:
  data:
