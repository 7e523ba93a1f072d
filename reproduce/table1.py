"""Table 1 and Fig. 3 of the ICL paper: MNIST, with a clean monitoring set (Algorithm 1).

At each noise level, a fraction of the 50,000 training labels is redrawn at random. The base CNN and the dropout
model each run ICL: stage 0 gives their plain rows, and the stage that ICL returns gives their "+ ICL" rows.
The true-noise model and one more base CNN train once on all the data.
"""

from icl.reproduce.experiments.error_table import ErrorTable
from icl.reproduce.experiments.protocols import MNIST, QUICK_MNIST

TABLE = ErrorTable(
    number=1,
    title="MNIST with a monitoring set",
    protocol=MNIST,
    quick_protocol=QUICK_MNIST,
    monitored=True,
    default_seed_count=3,
    figure_number=3,
    figure_last_stage=6,
)

if __name__ == "__main__":
    TABLE.main()
