"""The Hydra configuration of `udparse train`, installed as `udparse_conf`."""
