/** `4,212`, whatever the locale. `toLocaleString` would load ICU's data, which takes as long as running ten trees. */
export const grouped = (count: number): string => String(count).replace(/(?<!\.\d*)\B(?=(\d{3})+(?!\d))/g, ',');
