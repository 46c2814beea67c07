"""From a file of raw reviews to the figures of an analyst's report."""
