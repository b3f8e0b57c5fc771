"""Glossed texts and dictionaries as FLEx, ELAN, Toolbox and spreadsheets save them."""
