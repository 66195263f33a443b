title: From Maxent to Neural Language Models
author: ""
copyright: "2026"
only_build_toc_files: true
exclude_patterns: [_build, README.md]

# extensions/chapter.py runs each chapter as it reads it, to put the results into the prose.
execute:
  execute_notebooks: "off"

parse:
  myst_enable_extensions: [amsmath, attrs_inline, colon_fence, deflist, dollarmath]

html:
  favicon: _static/favicon.svg
  use_multitoc_numbering: true

sphinx:
  recursive_update: true
  extra_extensions:
    - sphinx.ext.autodoc
    - sphinx_exercise
    - sphinx-mathjax-offline
    - sphinx_multitoc_numbering
    - sphinxcontrib.bibtex
  local_extensions:
    book.extensions.assignments: ..
    book.extensions.citations: ..
    book.extensions.docstrings: ..
    book.extensions.downloads: ..
    book.extensions.drafts: ..
    book.extensions.numbering: ..
    book.extensions.practice: ..
    book.extensions.reading: ..
    book.extensions.repository: ..
    book.extensions.search: ..
    book.extensions.slides: ..
    book.extensions.theme: ..
  config:
    language: en
    html_title: From Maxent to Neural Language Models
    html_context: {default_mode: auto}
    templates_path: [_templates]
    html_copy_source: false
    html_show_copyright: false
    html_theme_options:
      navbar_persistent: []
      use_download_button: false
      use_fullscreen_button: false
      home_page_in_toc: false
      footer_content_items: []
    nb_custom_formats:
      .md: book.extensions.reading.read
    nb_output_stderr: error
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    numfig_format:
      figure: Figure %s
    math_eqref_format: ({number})
    bibtex_reference_style: author_year
    bibtex_default_style: author_year
    autodoc_member_order: bysource
    autodoc_typehints: none
    autodoc_default_options: {members: true}
    autodoc_inherit_docstrings: false
    add_module_names: false
    toc_object_entries: false
