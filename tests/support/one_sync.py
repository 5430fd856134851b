"""One exchange with the remote that is given, as a process that can be killed."""

import sys

from recall_core import Recall
from recall_sync.exchange import exchange
from recall_sync.remote import Remote

if __name__ == "__main__":
    recall = Recall()
    exchange(recall, Remote(sys.argv[1], recall.home.path / "sync/mirror.git", recall.environ))
