#!/bin/bash
#SBATCH --job-name=shallow-ebm
#SBATCH --cpus-per-task=2
#SBATCH --time=4:00:00
#
# Spreads a sweep over a Slurm job array, then draws it. See docs/running.md.
#
#     sbatch --array=1-8 examples/slurm/sweep.sbatch figure all --out results
#     sbatch --array=1-8 examples/slurm/sweep.sbatch run EXPERIMENT.toml --out results
#
# Every node must see the folder given to --out. SHALLOW_EBM names the program, if it is not on PATH.
set -euo pipefail

program=${SHALLOW_EBM:-shallow-ebm}
threads=${SLURM_CPUS_PER_TASK:-1}

# The last step is the plain command, which finds the work done and draws. An argument marks it,
# because an `#SBATCH --array` line in a copy of this script would make it look like a shard.
if [[ ${1:-} == --last-step ]]; then
    exec "$program" "${@:2}" --threads "$threads"
elif [[ -z ${SLURM_ARRAY_TASK_ID:-} ]]; then
    exec "$program" "$@" --threads "$threads"
fi

stride=${SLURM_ARRAY_TASK_STEP:-1}
shard=$(((SLURM_ARRAY_TASK_ID - SLURM_ARRAY_TASK_MIN) / stride + 1))
shards=$(((SLURM_ARRAY_TASK_MAX - SLURM_ARRAY_TASK_MIN) / stride + 1))
if ((shards != ${SLURM_ARRAY_TASK_COUNT:-shards})); then
    echo "error: the gaps in this array would leave shares untrained; use --array=1-N" >&2
    exit 2
fi

# --array=0 keeps the last step to one task. Some sites let no compute node submit a job.
if ((shard == 1)) && ! timeout 120 sbatch --array=0 \
    --dependency="afterok:$SLURM_ARRAY_JOB_ID" --kill-on-invalid-dep=yes \
    --job-name="$SLURM_JOB_NAME-draw" --output="slurm-${SLURM_ARRAY_JOB_ID}_draw.out" \
    --partition="$SLURM_JOB_PARTITION" \
    ${SLURM_JOB_ACCOUNT:+"--account=$SLURM_JOB_ACCOUNT"} \
    ${SLURM_JOB_QOS:+"--qos=$SLURM_JOB_QOS"} \
    "$0" --last-step "$@"; then
    echo "warning: this node cannot submit the last step. Once every task has ended, draw with:" >&2
    echo "   $(printf ' %q' "$program" "$@")" >&2
fi

exec "$program" "$@" --threads "$threads" --shard "$shard/$shards"
