"""Table 2 and Fig. 5 of the ICL paper: MNIST, without a clean monitoring set (Algorithm 2).

At each noise level, a fraction of the 50,000 training labels is redrawn at random. The base CNN and the dropout
model each run ICL: stage 0 gives their plain rows, and the stage that ICL returns gives their "+ ICL" rows.
The true-noise model and one more base CNN train once on all the data.
"""

from icl.reproduce.experiments.error_table import ErrorTable
from icl.reproduce.experiments.protocols import MNIST, QUICK_MNIST

TABLE = ErrorTable(
    number=2,
    title="MNIST without a monitoring set",
    protocol=MNIST,
    quick_protocol=QUICK_MNIST,
    monitored=False,
    default_seed_count=3,
    figure_number=5,
    figure_last_stage=0,
)

if __name__ == "__main__":
    TABLE.main()
