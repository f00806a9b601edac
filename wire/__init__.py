"""The wire desk's hops: outside feeds in, one draft out.

    fetch, addresses   probe jail: the network, and no credential. Emits bytes, unread.
    feeds, text        parse jail: no network. Emits headlines, links, excerpts and a page's text.
    clusters, roles,   compose jail: no network, and the model only through the relay. Emits stories,
    round_up           pitches, drafts and reviews.
    pull_request       its own jail: the network and the forge's token. Carries an approved file unread.

It distrusts every feed, page, name server and redirect, and whatever a model replies.
"""
