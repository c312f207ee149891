import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.formula.api import mixedlm

from analysis.inference.differences import over_claims, over_personas_and_claims


def crossed(rng, personas, claims, sds, missing=0.0):
    by_persona, by_claim, noise = sds
    table = rng.normal(0, noise, (personas, claims))
    table += rng.normal(0, by_persona, (personas, 1)) + rng.normal(0, by_claim, claims)
    return pd.DataFrame(np.where(rng.random(table.shape) < missing, np.nan, table))


def test_over_claims_is_the_one_sample_t_interval():
    values = [0.1, -0.3, 0.5, 0.9, 0.2]
    test, found = stats.ttest_1samp(values, 0), over_claims(pd.Series([*values, np.nan]))
    assert found[:4] == pytest.approx((0.28, *test.confidence_interval(), test.pvalue))


@pytest.mark.filterwarnings("ignore")
def test_the_standard_error_is_that_of_a_mixed_model():
    cells = crossed(np.random.default_rng(1), 9, 11, (3, 4, 2)) + 1.5
    rows = cells.stack().rename_axis(["persona", "claim"]).reset_index(name="y").assign(all=1)
    effects = {name: f"0 + C({name})" for name in ("persona", "claim")}
    model = mixedlm("y ~ 1", rows, groups="all", vc_formula=effects).fit()
    by_persona, by_claim = model.vcomp[::-1]
    error = np.sqrt(by_persona / 9 + by_claim / 11 + model.scale / 99)

    found = over_personas_and_claims(cells)
    assert found.value == pytest.approx(model.fe_params.iloc[0])
    assert found.high - found.value == pytest.approx(stats.t.ppf(0.975, 8) * error, rel=2e-3)


@pytest.mark.parametrize(
    ("shape", "sds", "missing"),
    [
        ((18, 20), (5, 5, 8), 0),
        ((18, 20), (6, 0, 8), 0),
        ((18, 20), (0, 6, 8), 0.2),
        ((18, 20), (0, 0, 8), 0),
        ((6, 4), (5, 5, 8), 0),
        ((18, 3), (0, 4, 8), 0),
    ],
)
def test_with_no_effect_the_interval_covers_zero_at_about_its_nominal_rate(shape, sds, missing):
    rng = np.random.default_rng(0)
    found = [over_personas_and_claims(crossed(rng, *shape, sds, missing)) for _ in range(400)]
    # Three standard errors of 400 draws below 95%.
    assert 0.917 <= np.mean([each.low <= 0 <= each.high for each in found]) <= 0.99


@pytest.mark.parametrize(
    ("cells", "reason"),
    [
        ([[1, 2, 3]], "two personas"),
        ([[1], [2]], "two claims"),
        ([[1, np.nan], [np.nan, 2]], "two personas who both"),
        ([[np.nan]], "two personas"),
        ([[4, 4], [4, 4]], "do not vary"),
    ],
)
def test_too_little_data_gives_a_reason(cells, reason):
    found = over_personas_and_claims(pd.DataFrame(cells))
    assert reason in found.reason
    assert np.isnan(found.low)
