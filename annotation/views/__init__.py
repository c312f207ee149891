"""The annotator's pages.

The token in the address is the credential. No cookie authorises anything for another site to ride
on, so CSRF checks would add nothing, and there is no login to expire halfway through a study.
"""

from annotation.views.joining import join
from annotation.views.previewing import preview
from annotation.views.taking_part import judge, withdraw

__all__ = ["join", "judge", "preview", "withdraw"]
