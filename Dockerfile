# The recipe of every image. The targets are sentinel, ollama and workbench.
#
# It builds with networking off. The context, which `airlab build` streams from the store, holds:
#   packages/SOURCE/SET/   the locked packages
#   seed.tar.xz            the files of Debian's static busybox
#   images/                as in this repository
#   supplied/KIND/         lab.yaml's own tools and libraries
#   programs/IMAGE/        airlab's programs
#   top/IMAGE/             each image's top layer, kept small for updates: the policy, plugins and settings
#
# A stage named *-files prepares a tree in /out, and an image takes only that tree, so no package archive
# ends up in a layer. Layers go from large and seldom changed to small and often changed.
#
# The engine builds every stage that runs something. The stages in an image's FROM chain only copy and set;
# airlab makes a layer of each COPY, sorted and with fixed times, so that every engine gives the same digests.

# workbench-supplied, if lab.yaml has tools or libraries of its own.
ARG WORKBENCH_BASE=workbench-tools

FROM scratch AS base-files
ADD seed.tar.xz /seed/
COPY packages/debian/builder /build/builder
COPY packages/debian/base /build/packages
COPY images/builder/bootstrap.sh images/builder/debian.sh /build/
RUN ["/seed/usr/bin/busybox", "sh", "/build/bootstrap.sh"]

FROM scratch AS base
COPY --from=base-files /out/ /
ENV LANG=C.UTF-8 PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin

FROM base AS builder
COPY packages/debian/builder /build/builder
COPY packages/conda/builder /build/micromamba
COPY images/builder/tools.sh images/builder/debian.sh images/builder/conda.sh /build/
RUN sh /build/tools.sh

FROM builder AS node-files
COPY packages/conda/node /build/packages
COPY images/builder/node.sh images/base/run-node.sh /build/
RUN sh /build/conda.sh /opt/node && sh /build/node.sh

# What the three images share.
FROM base AS runtime
COPY --from=node-files /out/ /
ENV PATH=/opt/airlab/bin:/opt/node/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin

FROM builder AS sim-files
COPY packages/conda/sim /build/packages
COPY images/workbench/trim-sim.sh images/builder/python.sh /build/
COPY images/workbench/sim /opt/airlab-sim
RUN sh /build/conda.sh /opt/sim && sh /build/trim-sim.sh \
 && PATH=/opt/sim/bin:$PATH sh /opt/airlab-sim/warm.sh \
 && mkdir -p /out/opt && mv /opt/sim /opt/airlab-sim /out/opt/ && ln -s /out/opt/sim /opt/sim

# ---- sentinel

FROM builder AS sentinel-files
COPY packages/debian/sentinel /build/packages
RUN sh /build/debian.sh

# The packet log's reader, compiled with the simulators' compiler.
FROM sim-files AS tap
COPY images/sentinel/tap.c /build/
RUN mkdir /tap && /opt/sim/short/cc -O2 -Wall -Werror -s -o /tap/tap /build/tap.c

FROM runtime AS sentinel-tools
COPY --from=sentinel-files /out/ /
COPY --from=tap /tap/ /opt/airlab/bin/

FROM sentinel-tools AS sentinel
COPY programs/sentinel/ /
COPY top/sentinel/ /
CMD ["tini", "--", "node", "--disable-sigusr1", "/opt/airlab/sentinel.mjs"]

# ---- ollama

FROM builder AS ollama-files
COPY packages/conda/ollama /build/packages
RUN sh /build/conda.sh /opt/ollama && mkdir -p /out/opt /out/models && mv /opt/ollama /out/opt/

FROM runtime AS ollama-tools
COPY --from=ollama-files /out/ /
ENV PATH=/opt/airlab/bin:/opt/node/bin:/opt/ollama/bin:/usr/bin HOME=/tmp/home

FROM ollama-tools AS ollama
COPY programs/ollama/ /
COPY top/ollama/ /
CMD ["/opt/airlab/bin/start"]

# ---- workbench

FROM builder AS debian-files
COPY packages/debian/workbench /build/packages
RUN sh /build/debian.sh && mkdir -p /out/workspace /out/home/lab

FROM scratch AS opencode-files
ADD packages/npm/opencode/*.tgz /out/

FROM runtime AS npm-files
COPY packages/npm/workbench /build/packages
COPY images/builder/npm.sh images/workbench/trim-npm.sh /build/
RUN sh /build/npm.sh

FROM sim-files AS extra-files
COPY packages/conda/extra /build/packages
COPY images/workbench/fit-extra.sh /build/
RUN sh /build/conda.sh /opt/extra && sh /build/fit-extra.sh

FROM sim-files AS pip-files
COPY packages/pip/workbench /build/packages
COPY images/builder/pip.sh /build/
RUN sh /build/pip.sh

FROM sim-files AS manual-files
COPY packages/debian/manuals /build/manuals
COPY images/workbench/manuals.sh /build/
RUN sh /build/manuals.sh

FROM base AS page-files
COPY --from=opencode-files /out/package/bin/opencode /build/
COPY images/workbench/page.sh images/workbench/copy-page.js /build/
RUN sh /build/page.sh

FROM sim-files AS slang-files
COPY packages/conda/slang /build/packages
COPY images/workbench/trim-slang.sh /build/
RUN sh /build/conda.sh /opt/slang && sh /build/trim-slang.sh

FROM runtime AS workbench-tools
COPY --from=sim-files /out/ /
COPY --from=opencode-files /out/package/bin/opencode /opt/opencode/opencode
COPY --from=debian-files /out/ /
COPY --from=npm-files /out/ /
COPY --from=slang-files /opt/slang /opt/slang
COPY --from=page-files /out/ /
COPY --from=manual-files /opt/manuals /opt/manuals
COPY --from=extra-files /opt/extra /opt/extra
COPY --from=pip-files /opt/pip /opt/pip
ENV PATH=/opt/airlab/bin:/opt/node/bin:/opt/sim/bin:/opt/slang/bin:/opt/extra/bin:/usr/local/bin:/opt/pip/bin:/usr/bin:/usr/sbin:/opt/npm/node_modules/.bin:/opt/sim/short
ENV HOME=/home/lab EDITOR=nano
WORKDIR /workspace

# lab.yaml's own tools, slowest to build first: a change rebuilds only its stage and those after it.
FROM workbench-tools AS sukimasim-files
COPY packages/debian/builder /build/builder
COPY images/builder/user-tools.sh images/builder/user-tools-unpack.sh images/builder/user-tools-check.sh images/builder/user-tools-sukimasim.sh /build/
COPY supplied/sukimasim /build/supplied
RUN for package in /build/builder/*.deb; do dpkg-deb -x "$package" /build/tools; done && bash /build/user-tools.sh /build/supplied

FROM sukimasim-files AS tool-files
COPY supplied/tool /build/supplied
RUN bash /build/user-tools.sh /build/supplied && cp -a /opt/tools /out/opt/

# airlab makes a stage and a layer of each library, so that a change to one rebuilds no other.
FROM tool-files AS library-files
COPY supplied/library /build/supplied
RUN bash /build/user-tools.sh /build/supplied

FROM workbench-tools AS workbench-supplied
ARG SUKIMASIM_HOME
COPY --from=tool-files /out/ /
COPY --from=library-files /opt/libraries /opt/libraries
ENV SUKIMASIM_HOME=${SUKIMASIM_HOME}

FROM ${WORKBENCH_BASE} AS workbench
COPY programs/workbench/ /
COPY top/workbench/ /
# A team's repository belongs to whoever cloned it. Git's distrust of it would protect nothing in here.
ENV GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=safe.directory GIT_CONFIG_VALUE_0=*
CMD ["/opt/airlab/bin/idle"]
