#!/bin/bash
#SBATCH --job-name=shallow-ebm
#SBATCH --cpus-per-task=2
#SBATCH --time=4:00:00
#
# Spreads a sweep over a Slurm job array, then draws it. See docs/cluster.md.
#
#     sbatch --array=1-8 examples/slurm/sweep.sbatch figure all --out results
#     sbatch --array=1-8 examples/slurm/sweep.sbatch run EXPERIMENT.toml --out results
#
# Every node must see the folder given to --out. SHALLOW_EBM names the program, if it is not on PATH.
set -euo pipefail

command=("${SHALLOW_EBM:-shallow-ebm}" "$@" --threads "$SLURM_CPUS_PER_TASK")

# Outside an array this is the last step: the plain command, which finds the work done and draws.
if [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
    exec "${command[@]}"
fi

shard=$((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN + 1))
shards=$((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN + 1))

if ((shard == 1)); then
    # A job inherits the environment, so the last step must not be handed this task's number.
    env -u SLURM_ARRAY_TASK_ID sbatch \
        --dependency="afterok:$SLURM_ARRAY_JOB_ID" --kill-on-invalid-dep=yes \
        --job-name="$SLURM_JOB_NAME-draw" --output="slurm-${SLURM_ARRAY_JOB_ID}_draw.out" \
        --partition="$SLURM_JOB_PARTITION" \
        ${SLURM_JOB_ACCOUNT:+"--account=$SLURM_JOB_ACCOUNT"} \
        ${SLURM_JOB_QOS:+"--qos=$SLURM_JOB_QOS"} \
        "$0" "$@"
fi

exec "${command[@]}" --shard "$shard/$shards"
