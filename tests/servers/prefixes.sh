# shellcheck shell=sh
# Where tests/servers/install puts each server.
: "${JM_DIRAC_PREFIX:=${XDG_CACHE_HOME:-$HOME/.cache}/jm/dirac}"
: "${JM_DIRACX_PREFIX:=${XDG_CACHE_HOME:-$HOME/.cache}/jm/diracx}"
# For root the pool runs as nobody, who cannot enter root's home.
: "${CONDOR_PREFIX:=/var/tmp/jm-condor-$(id -u)}"
# The Slurm of Debian 13, which other users must be able to run.
: "${JM_NEWER_SLURM:=/var/tmp/jm-slurm-$(id -u)}"
export JM_NEWER_SLURM JM_DIRAC_PREFIX JM_DIRACX_PREFIX CONDOR_PREFIX
