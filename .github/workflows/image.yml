name: Image

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash # with pipefail

jobs:
  cpu:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - name: Check the Compose file
        run: docker compose --profile gpu --profile replicas config --quiet

      - name: Build
        run: docker build --file docker/Dockerfile --tag syntagma .

      - name: Start read-only, and wait for the health check
        timeout-minutes: 3
        run: |
          docker run --detach --name server --publish 127.0.0.1:8000:8000 \
            --read-only --tmpfs /tmp --cap-drop ALL --security-opt no-new-privileges syntagma
          until [ "$(docker inspect --format '{{.State.Health.Status}}' server)" = healthy ]; do
            test "$(docker inspect --format '{{.State.Running}}' server)" = true
            sleep 1
          done

      - name: Parse and rewrite
        run: |
          post() { curl --silent --show-error --fail-with-body "127.0.0.1:8000/$1" --data "$2"; }
          post parse '{"text": "Dogs bark.", "decoder": "mst", "confidence": true}' |
            jq --exit-status '[.results[0].sentences[0].words[].head] == [2, 0, 2]'
          post generate '{"text": "The dog chased the cat.", "pos": "DT NN VBD VBN IN DT NN ."}' |
            jq --exit-status '.results[0].candidates[0].text == "The cat was chased by the dog."'

      - name: Torch is absent
        run: >
          docker exec server python -c
          "import importlib.util; assert importlib.util.find_spec('torch') is None"

      - name: The user is not root
        run: test "$(docker exec server id -u)" -gt 0

      - name: SIGTERM ends it with status 0
        timeout-minutes: 2
        run: |
          docker kill --signal TERM server
          test "$(docker wait server)" = 0

      - name: Show the log
        if: always()
        run: docker logs server
