"""Statistics of tables of counts. Unless a function says otherwise, no row or column is empty."""
