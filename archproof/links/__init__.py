"""Who calls whom across processes and repositories.

Nothing here reads a store, a disk or git. An `Organisation` is given a `ProviderIndex` of the
other repositories, and the files of the one at hand.
"""
