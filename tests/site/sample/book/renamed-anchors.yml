book/other:
  a-renamed-heading: a-later-heading
  term-Weevil: term-Zyzzyva
  the-other-chapter: a-later-heading # skipped: the old anchor is still in use
  an-orphaned-anchor: a-deleted-heading # skipped: the target does not exist
