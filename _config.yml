title: Machine-Learning Strategy, Tested
author: ""

# Solutions and students' work may stand beside the book. Only what _toc.yml names is published.
only_build_toc_files: true
exclude_patterns:
  [".*", autograded, discussion, exercises, feedback, newer, node_modules, release, source, submitted, versions]

# Our extension executes the chapters itself, in parallel, and stops the build if a cell fails.
execute:
  execute_notebooks: "off"
  stderr_output: remove-warn

parse:
  myst_enable_extensions: [colon_fence, deflist, dollarmath, linkify]

sphinx:
  config:
    extensions: [myst_nb, jupyter_book, sphinx_comments, sphinx_external_toc, mlstrategy_course.site]
    myst_heading_anchors: 3
    myst_linkify_fuzzy_links: false
    # Set to false to keep the labs' student versions off the site.
    book_lab_downloads: true
