include: "../../Snakefile"


rule best_start:
    input:
        "results/tables/completion/fig3c.parquet",
    output:
        "results/best_start.txt",
    params:
        seed=config["seed"],
    run:
        import pandas as pd

        best = pd.read_parquet(input[0]).nsmallest(1, "mean_error").iloc[0]
        Path(output[0]).write_text(f"seed {params.seed}: β₀ = {best.beta0:g}\n", "utf-8")
