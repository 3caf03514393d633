# PBS, SGE and LSF. Copy this folder, keep your scheduler's three lines, and pass the copy to --profile.
executor: cluster-generic
jobs: 50
cores: 8 # the most that one submission asks for
local-cores: 2
retries: 2 # each retry doubles the memory and the time
latency-wait: 60
max-status-checks-per-second: 2
group-components: [prepare=32]

# PBS Pro and OpenPBS
cluster-generic-submit-cmd: "qsub -V -j oe -o logs/ -l select=1:ncpus={threads}:mem={resources.mem_mb}mb -l walltime=$(({resources.runtime} * 60))"
cluster-generic-status-cmd: surfdom job-status pbs
cluster-generic-cancel-cmd: qdel

# SGE, which counts memory per slot
# cluster-generic-submit-cmd: "qsub -terse -V -cwd -j y -o logs/ -pe smp {threads} -l h_rss=$(({resources.mem_mb} / {threads}))M,h_rt=$(({resources.runtime} * 60))"
# cluster-generic-status-cmd: surfdom job-status sge
# cluster-generic-cancel-cmd: qdel

# LSF, whose answer is cut down to the job's number
# cluster-generic-submit-cmd: "bash -o pipefail -c 'bsub \"$@\" | sed -nE \"s/^Job <([0-9]+)>.*/\\1/p\"' bsub -o logs/%J.out -n {threads} -R 'span[hosts=1]' -M {resources.mem_mb}MB -W {resources.runtime}"
# cluster-generic-status-cmd: surfdom job-status lsf
# cluster-generic-cancel-cmd: bkill
