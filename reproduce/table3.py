"""Table 3 and Fig. 6 of the ICL paper: CIFAR-10, with a clean monitoring set (Algorithm 1).

At each noise level, a fraction of the 50,000 training labels is redrawn at random. The base CNN and the dropout
model each run ICL: stage 0 gives their plain rows, and the stage that ICL returns gives their "+ ICL" rows.
The true-noise model and one more base CNN train once on all the data.
"""

from icl.reproduce.experiments.error_table import ErrorTable
from icl.reproduce.experiments.protocols import CIFAR, QUICK_CIFAR

TABLE = ErrorTable(
    number=3,
    title="CIFAR-10 with a monitoring set",
    protocol=CIFAR,
    quick_protocol=QUICK_CIFAR,
    monitored=True,
    default_seed_count=1,
    figure_number=6,
    figure_last_stage=4,
)

if __name__ == "__main__":
    TABLE.main()
