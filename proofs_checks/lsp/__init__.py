"""The language server.

`server` and `features` speak the protocol, and `buffers` holds what is known of each open text. None of them
searches: `claims_jobs` and `notes_jobs` do, in the processes of `workers`, and send back `marks`. The server
reads only the declarations of a claims file (`outlines`), from which `names` explains and colours it.
`fixes` turns repairs into edits.
"""
