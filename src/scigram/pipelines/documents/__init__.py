"""SciMDR: from scientific papers to questions that take the whole paper to answer."""
