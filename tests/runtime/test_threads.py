from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from eigenfaces.errors import InputError
from eigenfaces.linalg.solve import fit_eigenspace
from eigenfaces.runtime.threads import ThreadMapper, thread_count
from tests.reference_svd import samples


@pytest.mark.parametrize("count", range(8))
def test_results_come_in_order(count):
    assert list(ThreadMapper(3)(str, iter(range(count)))) == list(map(str, range(count)))


@pytest.mark.parametrize("shape", [(400, 3000), (1400, 1300)])
def test_overlapping_fits_agree_with_one_thread_and_leave_blas_as_it_was(shape):
    rows = samples(*shape)
    with threadpool_limits(1):
        expected = fit_eigenspace(rows, 10)
    with threadpool_limits(3), ThreadPoolExecutor(3) as pool:
        before = thread_count()
        for space in pool.map(fit_eigenspace, [rows] * 3, [10] * 3):
            np.testing.assert_allclose(space.basis, expected.basis, atol=1e-6)
        spoiled = rows.astype(np.float32)
        spoiled[-1, -1] = np.nan
        with pytest.raises(InputError):
            fit_eigenspace(spoiled, 10)
        assert thread_count() == before
