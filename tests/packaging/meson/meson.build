project('analyze', 'c')

tepui = dependency('tepui', version: '==' + get_option('version'), static: get_option('static'))
executable('analyze', 'analyze.c', dependencies: tepui)
