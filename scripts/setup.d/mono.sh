# shellcheck shell=bash
# Mono: the distribution's, which is stripped, and three releases from conda-forge in
# $JITSCOPE_CACHE/conda/mono-VERSION. mono-runtime-dbg is left out so that the first stays stripped.

apt_install mono-runtime mono-runtime-boehm libmonosgen-2.0-1 libmonoboehm-2.0-1 mono-mcs mono-dbg \
    libmono-compilerservices-symbolwriter4.0-cil

for release in 6.12 5.14 4.8; do
    conda_install "mono-$release" "mono=$release" ||
        say "no Mono $release from conda-forge (it needs micromamba, mamba or conda); its tests will be skipped"
done
