# Copy this folder to add your site's settings, and pass the copy to --profile.
executor: slurm
jobs: 50
cores: 8 # the most that one submission asks for
local-cores: 2
retries: 2 # each retry doubles the memory and the time
latency-wait: 60
group-components: [prepare=32]
# default-resources:
#   slurm_account: my_account
#   slurm_partition: my_partition
