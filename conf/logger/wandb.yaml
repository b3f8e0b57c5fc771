# Weights & Biases, as well as the CSV file.
name: wandb
project: udparse
entity: null  # null: your default
group: null   # null: the name of the sweep's folder
mode: null    # online or offline; null: online if there is a key
