version: "2"

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - errorlint
    - gocritic
    - intrange
    - misspell
    - modernize
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - usetesting
  settings:
    misspell:
      ignore-rules: [colour, behaviour]
    nolintlint:
      require-explanation: true
      require-specific: true
    depguard:
      # Imports point one way; docs/architecture.md draws it. A rule denies its files the whole module, less what it allows.
      # An allowed path covers the packages below it, unless it ends in $. Tests may import anything.
      rules:
        helpers:
          list-mode: lax
          files: ["${base-path}/internal/{rawjson,files,suggest,loopback,patch,wire,csvcell,panics,recent,worker}/**", "!$test"]
          deny: &ours
            - pkg: github.com/cosmosshell/cosmosshell
              desc: imports point one way; see the depguard rules in .golangci.yml
          allow:
            - &rawjson github.com/cosmosshell/cosmosshell/internal/rawjson
            - &files github.com/cosmosshell/cosmosshell/internal/files
            - &suggest github.com/cosmosshell/cosmosshell/internal/suggest
            - &loopback github.com/cosmosshell/cosmosshell/internal/loopback
            - &patch github.com/cosmosshell/cosmosshell/internal/patch
            - &wire github.com/cosmosshell/cosmosshell/internal/wire
            - &csvcell github.com/cosmosshell/cosmosshell/internal/csvcell
            - &panics github.com/cosmosshell/cosmosshell/internal/panics
            - &recent github.com/cosmosshell/cosmosshell/internal/recent
        workers:
          list-mode: lax
          files: ["$all", "!${base-path}/{bench,internal/panics}/**", "!$test"]
          deny:
            - {pkg: golang.org/x/sync/errgroup, desc: a panic in its goroutines ends the process; use panics.Group}
        foundations:
          list-mode: lax
          files: ["${base-path}/{internal/account,internal/config,history,shell/syntax}/**", "!$test"]
          deny: *ours
          allow: [*rawjson, *files, *suggest, *loopback, *patch, *wire, *csvcell, *panics, *recent]
        nosql:
          list-mode: lax
          files: ["${base-path}/internal/nosql/**", "!$test"]
          deny: *ours
          allow: [*rawjson, *files, *suggest, *loopback, *patch, *wire, *csvcell, *panics, *recent,
                  &nosql github.com/cosmosshell/cosmosshell/internal/nosql]
        local:
          list-mode: lax
          files: ["${base-path}/internal/local/**", "!$test"]
          deny: *ours
          allow: [*rawjson, *files, *suggest, *loopback, *patch, *wire, *csvcell, *panics, *recent,
                  *nosql,
                  github.com/cosmosshell/cosmosshell/internal/worker,
                  github.com/cosmosshell/cosmosshell/internal/local/]
        on-account:
          list-mode: lax
          files: ["${base-path}/{arm,doctor,internal/guard,internal/criteria,internal/shape,internal/credential,internal/telemetry}/**", "!$test"]
          deny: *ours
          allow: [*rawjson, *files, *suggest, *loopback, *patch, *wire, *csvcell, *panics, *recent,
                  *nosql,
                  &account github.com/cosmosshell/cosmosshell/internal/account]
        cosmos:
          list-mode: lax
          files: ["${base-path}/internal/cosmos/**", "!$test"]
          deny: *ours
          allow: [*rawjson, *files, *suggest, *loopback, *patch, *wire, *csvcell, *panics, *recent,
                  *nosql, *account,
                  github.com/cosmosshell/cosmosshell/internal/cosmos]
        transfer:
          list-mode: lax
          files: ["${base-path}/internal/transfer/**", "!$test"]
          deny: *ours
          allow: [*rawjson, *files, *suggest, *loopback, *patch, *wire, *csvcell, *panics, *recent,
                  *nosql, *account,
                  github.com/cosmosshell/cosmosshell/internal/criteria,
                  github.com/cosmosshell/cosmosshell/internal/transfer]
        shell:
          list-mode: lax
          files: ["${base-path}/shell/*.go", "${base-path}/shell/{render,result,value,filter}/**", "!$test"]
          deny: *ours
          allow: [*rawjson, *files, *suggest, *loopback, *patch, *wire, *csvcell, *panics, *recent,
                  *account,
                  &syntax github.com/cosmosshell/cosmosshell/shell/syntax,
                  &render github.com/cosmosshell/cosmosshell/shell/render,
                  &result github.com/cosmosshell/cosmosshell/shell/result,
                  &value github.com/cosmosshell/cosmosshell/shell/value]
        front-ends:
          list-mode: lax
          files: ["${base-path}/{mcpserver,shell/repl,shell/lsp,shell/assist,shell/manual}/**", "!$test"]
          deny: *ours
          allow: [*rawjson, *files, *suggest, *loopback, *patch, *wire, *csvcell, *panics, *recent,
                  *account, *nosql, *syntax, *render, *result, *value,
                  github.com/cosmosshell/cosmosshell/shell$,
                  github.com/cosmosshell/cosmosshell/shell/assist,
                  github.com/cosmosshell/cosmosshell/internal/shape,
                  github.com/cosmosshell/cosmosshell/shell/manual,
                  github.com/cosmosshell/cosmosshell/history,
                  github.com/cosmosshell/cosmosshell/docs]
        # Commands, and what works for them, reach data only through the account that they are handed.
        commands:
          list-mode: lax
          files: ["${base-path}/shell/commands/**", "${base-path}/internal/{changelog,demo,insight,jq,notebook}/**", "!$test"]
          deny:
            - {pkg: github.com/cosmosshell/cosmosshell/internal/cosmos, desc: use the account of the call}
            - {pkg: github.com/cosmosshell/cosmosshell/internal/local, desc: use the account of the call}
            - {pkg: github.com/cosmosshell/cosmosshell/internal/connect, desc: use the account of the call}
            - {pkg: github.com/cosmosshell/cosmosshell/internal/guard, desc: use the account of the call}
            - {pkg: github.com/cosmosshell/cosmosshell/internal/app, desc: use the account of the call}
            - {pkg: github.com/cosmosshell/cosmosshell/arm, desc: use the account of the call}
            - {pkg: github.com/cosmosshell/cosmosshell/mcpserver, desc: commands do not know their front ends}
            - {pkg: github.com/cosmosshell/cosmosshell/shell/repl, desc: commands do not know their front ends}
            - {pkg: github.com/cosmosshell/cosmosshell/shell/lsp, desc: commands do not know their front ends}
            - {pkg: github.com/cosmosshell/cosmosshell/shell/assist, desc: commands do not know their front ends}
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]
  settings:
    goimports:
      local-prefixes: [github.com/cosmosshell/cosmosshell]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
