# `make docs` copies the pages to build/manual, where their links to each other still hold.
site_name: netduel
docs_dir: build/manual
site_dir: build/site
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: readthedocs
  highlightjs: false # it would be fetched from another site
markdown_extensions: [toc: { permalink: true }]
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            heading_level: 3
            members_order: source
            separate_signature: true
            show_root_full_path: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false

nav:
  - Home: README.md
  - docs/tutorial.md
  - How-to guides:
      - docs/runs.md
      - docs/learners.md
      - docs/training.md
      - docs/campaigns.md
      - docs/reports.md
      - docs/duels.md
      - docs/bench.md
      - docs/comparing-protocols.md
      - docs/datasets.md
      - docs/replay.md
      - docs/traces.md
      - docs/own-scenario.md
      - docs/gymnasium.md
      - docs/cluster.md
      - docs/from-ns3-ai.md
      - docs/errors.md
  - Scenarios:
      - docs/scenarios/jamming.md
      - docs/scenarios/leach.md
      - docs/scenarios/intrusion.md
      - docs/scenarios/spoofing.md
      - docs/scenarios/routing.md
      - docs/scenarios/routing-attacks.md
      - docs/scenarios/deception.md
      - docs/scenarios/wifi.md
  - Results:
      - docs/papers/jamming.md
      - docs/papers/leach.md
      - docs/papers/intrusion.md
      - docs/papers/spoofing.md
      - docs/papers/routing.md
      - docs/papers/deception.md
      - docs/papers/wifi.md
      - docs/leaderboard.md
      - docs/performance.md
  - Reference:
      - docs/reference/commands.md
      - docs/reference/scenarios.md
      - docs/reference/agents.md
      - docs/reference/python.md
      - docs/reference/models.md
      - docs/reference/files.md
      - docs/identity.md
      - docs/bridge.md
      - docs/reference/glossary.md
  - Project:
      - CHANGELOG.md
      - CONTRIBUTING.md
      - docs/architecture.md
