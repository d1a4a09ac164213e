// The rules for the scripts of the pages. Those scripts show text from dumps, so they may not
// parse any text as markup or as code. Undefined names are left to the type checker.
export default [{
  rules: {
    'eqeqeq': 'error',
    'max-len': ['error', 110],
    'no-eval': 'error',
    'no-implied-eval': 'error',
    'no-new-func': 'error',
    'no-restricted-properties': [
      'error', {property: 'innerHTML'}, {property: 'outerHTML'}, {property: 'insertAdjacentHTML'},
    ],
    'no-shadow': 'error',
    'no-unreachable': 'error',
    'no-unused-vars': 'error',
    'no-var': 'error',
    'prefer-const': 'error',
  },
}];
