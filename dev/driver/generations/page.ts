/** A composer's input: a text area on 0.1, and a rich editor on 0.2. */
export const COMPOSER_INPUT = '[data-composer-seat] :is(textarea, [contenteditable="true"])'
