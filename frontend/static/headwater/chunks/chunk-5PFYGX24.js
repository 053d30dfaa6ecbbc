var o="reference:",r=e=>e.name.startsWith(o);export{o as a,r as b};
