import{p as e}from"./chunk-KYACYMOA.js";function u(o){return{...e("module",o),reload:()=>location.reload()}}export{u as a};
