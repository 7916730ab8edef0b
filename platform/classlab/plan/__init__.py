"""From a study to the fits that it needs: checks, content keys and cost."""
