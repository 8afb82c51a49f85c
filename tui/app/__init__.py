"""The interactive Textual app: its screens, its widgets and the controller behind them."""
