#!/bin/sh
#SBATCH --job-name=align
#SBATCH --cpus-per-task=4
#SBATCH --time=2:00:00
set -e
#SBATCH --mem=16G
echo "aligning with $SLURM_CPUS_PER_TASK threads"
