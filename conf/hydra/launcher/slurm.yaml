# submitit's launcher, set to requeue a job that runs out of time. The job then resumes.
defaults:
  - submitit_slurm
  - _self_

cpus_per_task: 1
mem_gb: 4
max_num_timeout: 20
