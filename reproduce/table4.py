"""Table 4 and Fig. 7 of the ICL paper: CIFAR-10, without a clean monitoring set (Algorithm 2).

At each noise level, a fraction of the 50,000 training labels is redrawn at random. The base CNN and the dropout
model each run ICL: stage 0 gives their plain rows, and the stage that ICL returns gives their "+ ICL" rows.
The true-noise model and one more base CNN train once on all the data.
"""

from icl.reproduce.experiments.error_table import ErrorTable
from icl.reproduce.experiments.protocols import CIFAR, QUICK_CIFAR

TABLE = ErrorTable(
    number=4,
    title="CIFAR-10 without a monitoring set",
    protocol=CIFAR,
    quick_protocol=QUICK_CIFAR,
    monitored=False,
    default_seed_count=1,
    figure_number=7,
    figure_last_stage=4,
)

if __name__ == "__main__":
    TABLE.main()
